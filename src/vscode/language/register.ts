import * as vscode from "vscode";
import { registerCommands } from "../commands";
import type { Services, Target } from "../services";
import { CONFIG_DOCUMENTS, SQL_DOCUMENTS } from "../workspace/documents";
import { loadCatalog } from "./catalogs";
import { watchCodebases } from "./codebases";
import { completionProvider } from "./completion";
import { fixProvider } from "./fixes";
import { hoverProvider } from "./hover";
import { definitionProvider, outlineProvider, referenceProvider, workspaceSymbolProvider } from "./navigation";

const DOCUMENTS = [...SQL_DOCUMENTS, ...CONFIG_DOCUMENTS];

export function registerLanguage(services: Services): void {
  const { extension, projects, signals } = services;
  const { languages } = vscode;
  const codebases = watchCodebases(projects);
  extension.subscriptions.push(
    languages.registerHoverProvider(DOCUMENTS, hoverProvider(codebases, signals)),
    languages.registerDefinitionProvider(DOCUMENTS, definitionProvider(codebases)),
    languages.registerReferenceProvider(DOCUMENTS, referenceProvider(codebases)),
    languages.registerDocumentSymbolProvider(DOCUMENTS, outlineProvider(codebases), { label: "Tollkeeper" }),
    languages.registerWorkspaceSymbolProvider(workspaceSymbolProvider(projects)),
    languages.registerCompletionItemProvider(SQL_DOCUMENTS, completionProvider(codebases), "."),
    languages.registerCompletionItemProvider(CONFIG_DOCUMENTS, completionProvider(codebases), '"', "/", "."),
    languages.registerCodeActionsProvider(DOCUMENTS, fixProvider(codebases), {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
  );
  registerCommands(services, { loadCatalog: (argument?: Target) => loadCatalog(services, codebases, argument) });
}
