/** Notifications turn `[label](command:…)` into a link, so text that quotes a user's names or data is broken up. */
export function plainText(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}
