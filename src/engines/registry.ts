import type { WriteEngine } from "../backends/engine";
import type { Engine } from "../model/connection";
import type { EngineDefinition } from "./definition";
import { mysql } from "./mysql/definition";
import { postgres } from "./postgres/definition";
import { snowflake } from "./snowflake/definition";
import { spark } from "./spark/definition";
import { sqlite } from "./sqlite/definition";
import { trino } from "./trino/definition";

/** An engine's name here is a connection's `type`. */
const IN_FILES = { sqlite };
const ON_SERVERS = { postgres, mysql, trino, snowflake, spark };

export type FileEngine = keyof typeof IN_FILES;
export type ServerEngine = keyof typeof ON_SERVERS;

export const FILE_ENGINES = Object.keys(IN_FILES) as readonly FileEngine[];
export const SERVER_ENGINES = Object.keys(ON_SERVERS) as readonly ServerEngine[];
export const ENGINES: readonly (FileEngine | ServerEngine)[] = [...FILE_ENGINES, ...SERVER_ENGINES];

/** It needs no set-up, so it holds the default signal store, checks CSV files and is a new project's database. */
export const BUILT_IN_ENGINE = "sqlite" satisfies FileEngine;

export function isFileEngine(engine: Engine): engine is FileEngine {
  return engine in IN_FILES;
}

export function engineNamed(engine: Engine): EngineDefinition {
  return isFileEngine(engine) ? IN_FILES[engine] : ON_SERVERS[engine as ServerEngine];
}

export function engineOfScheme(scheme: string): FileEngine | ServerEngine | undefined {
  return ENGINES.find((engine) => engineNamed(engine).schemes.includes(scheme.toLowerCase()));
}

/** The engines that can hold a signal store, for a message. */
export function storeEngines(): string {
  const titles = ENGINES.map(engineNamed).flatMap(({ store, title }) => (store ? title : []));
  return titles.join(", ");
}

export function writeEngine(name: Engine): WriteEngine {
  return { name, ...engineNamed(name) };
}
