import type { Attempt } from "../signals/attempts";
import { auditLoaded } from "./audit";
import type { Passage } from "./passage";
import { check } from "./steps/check";
import { forbidsPublishing, publish, rollingBack } from "./steps/publish";
import { signal } from "./steps/signal";
import { unsignalled, wait } from "./steps/wait";
import { write } from "./steps/write";
import { holdingForWrite, type Tenure } from "./tenure";

/** wait → write → check → publish → signal. Resolves only with a signal given; any other end is thrown. */
export async function passThroughGate(passage: Passage): Promise<void> {
  const { plan } = passage;
  const without = await wait(passage);
  if (!plan.write) return auditLoaded(passage, without);

  // G4: one writer, from before the revoke until after the signal.
  await holdingForWrite(passage, async (passage, tenure) => {
    // G1: revoke first. G3: a new attempt voids the last.
    const attempt = await write(passage, tenure, without);
    await checkAndPublish(passage, tenure, attempt);
    if (without.length > 0) throw unsignalled(without);
    // G2: signal last. G5: only if upstream still stands.
    await signal(passage, tenure, attempt);
  });
}

/** Throws unless every check passed, which under `continue` is only after publishing. */
export async function checkAndPublish(passage: Passage, tenure: Tenure, attempt: Attempt): Promise<void> {
  const objection = await rollingBack(passage, tenure, attempt, async () => {
    const found = await check(passage, tenure, attempt);
    if (found && forbidsPublishing(passage, found)) throw found;
    return found;
  });
  await publish(passage, tenure, attempt);
  if (objection) throw objection;
}
