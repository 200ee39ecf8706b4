import readline from "node:readline";
import { render } from "./text";

/** False when there is no terminal to ask on. */
export function askToGoAhead(question: string): Promise<boolean> {
  const { stdin: input, stderr: output } = process;
  if (!input.isTTY || !output.isTTY) return Promise.resolve(false);
  const prompt = readline.createInterface({ input, output });
  return new Promise((resolve) => {
    // Ctrl-C and Ctrl-D close it with no answer.
    prompt.on("close", () => resolve(false));
    prompt.question(`${render(question)}\nGo ahead? [y/N] `, (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      prompt.close();
    });
  });
}
