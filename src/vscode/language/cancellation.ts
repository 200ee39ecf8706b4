import * as vscode from "vscode";
import { drainWithPauses, type Steps } from "../../config/steps";
import { slicer } from "../workspace/slices";

/** Works without stalling the extension host, and gives up once the answer is no longer wanted. */
export function inSlices<Result>(steps: Steps<Result>, token: vscode.CancellationToken): Promise<Result> {
  const pause = slicer();
  return drainWithPauses(steps, () => {
    if (token.isCancellationRequested) throw new vscode.CancellationError();
    return pause();
  });
}
