// The toolkit is archived upstream, so no other file may depend on it.
import {
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodeDropdown,
  vsCodeOption,
  vsCodeTextField,
  type Button,
  type Dropdown,
  type Option,
  type TextField,
} from "@vscode/webview-ui-toolkit";
import { codicon, element } from "./dom";

declare global {
  interface HTMLElementTagNameMap {
    "vscode-button": Button;
    "vscode-dropdown": Dropdown;
    "vscode-option": Option;
    "vscode-text-field": TextField;
  }
}

provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeDropdown(), vsCodeOption(), vsCodeTextField());

export interface Field {
  readonly element: HTMLElement;
  set(value: string): void;
}

export function button(label: string, onClick: () => void): HTMLElement {
  const control = element("vscode-button", { appearance: "secondary" }, label);
  control.addEventListener("click", onClick);
  return control;
}

/** `label` is the tooltip and the accessible name; `text`, if any, shows beside the icon. */
export function iconButton(icon: string, label: string, onClick: () => void, text?: string): HTMLElement {
  const attributes = { appearance: "icon", "aria-label": label, title: label };
  const face = element("div", { class: "face" }, codicon(icon), text);
  const control = element("vscode-button", attributes, face);
  control.addEventListener("click", onClick);
  return control;
}

/** `choices` are pairs of a value and its label. */
export function dropdown<Value extends string>(
  label: string,
  choices: readonly (readonly [Value, string])[],
  onChange: (value: Value) => void,
): Field {
  const options = choices.map(([value, text]) => element("vscode-option", { value }, text));
  const control = element("vscode-dropdown", { "aria-label": label, title: label }, ...options);
  control.addEventListener("change", () => onChange(control.value as Value));
  return {
    element: control,
    set(value) {
      // The dropdown ignores a value until it has met its options, a frame after it joins the page.
      requestAnimationFrame(() => (control.value = value));
    },
  };
}

export function searchField(label: string, onInput: (text: string) => void): Field {
  const icon = codicon("search");
  icon.slot = "start";
  const control = element("vscode-text-field", { placeholder: label, "aria-label": label }, icon);
  control.addEventListener("input", () => onInput(control.value));
  return { element: control, set: (value) => (control.value = value) };
}
