import type { Engine } from "../model/connection";
import type { SwapEngine } from "./swap-engine";

export interface WriteEngine {
  readonly name: Engine;
  readonly federates?: boolean;
  readonly swap?: SwapEngine;
}
