// Rewrites a bundle in two ways that minifiers leave alone. The nodes keep their places, for the source map.

import type { Program } from "acorn";
import { nodesIn, treeOf } from "./scan.ts";

type Statement = Program["body"][number];

export function compact(bundle: string): Program {
  const program = treeOf(bundle);
  for (const node of nodesIn(program)) {
    if (node.type !== "ClassBody") continue;
    // A public field with no value reads as undefined whether it is declared or not.
    node.body = node.body.filter((m) => m.type !== "PropertyDefinition" || m.value || m.key.type !== "Identifier");
  }
  return { ...program, body: program.body.map(asArrow) };
}

/** As a constant, a function that is used while the module loads, before its definition, fails every test. */
function asArrow(statement: Statement): Statement {
  if (statement.type !== "FunctionDeclaration" || statement.generator) return statement;
  const { id, start, end, loc } = statement;
  const init = { ...statement, type: "ArrowFunctionExpression", id: null } as const;
  const declarator = { type: "VariableDeclarator", id, init, start, end, loc } as const;
  return { type: "VariableDeclaration", kind: "const", declarations: [declarator], start, end, loc };
}
