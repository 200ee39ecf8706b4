import { Fault } from "../error";
import { asNumber, withParameters, type Callable } from "./value";

const dict: Callable = ({ positional: [base], named }, budget) => {
  const entries = [...(base instanceof Map ? base : []), ...named];
  budget.spend(entries.length);
  return new Map(entries);
};

const range = withParameters(["start", "stop", "step"], ([first, second, by = 1], budget) => {
  const [start, stop] = second === undefined ? [0, asNumber(first)] : [asNumber(first), asNumber(second)];
  const step = asNumber(by);
  if (step === 0) throw new Fault("The step of a range cannot be 0.");
  const length = Math.max(0, Math.ceil((stop - start) / step));
  budget.spend(length);
  return Array.from({ length }, (_, index) => start + index * step);
});

/** The functions that every Jinja template has. */
export const GLOBALS: ReadonlyMap<string, Callable> = new Map(Object.entries({ range, dict, namespace: dict }));
