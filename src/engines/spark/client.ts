import type { Client } from "../definition";

export const client: Client = {
  programs: ["beeline", "spark-sql", "hive"],
  // Error: Error while compiling statement: FAILED: ParseException line 1:7 … (state=42000,code=40000)
  placedError: /^Error: (.*\(state=\w*,code=-?\d+\)$|org\.apache\.(hive|spark)\.|Error while \w+ statement: )/,
  plainError: /^(Error in query: |FAILED: (\w+Exception|Execution Error)|\[[A-Z][A-Z_.]+\] .*SQLSTATE: \w{5})/,
};
