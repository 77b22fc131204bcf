// Reads what a source file does with properties.

import { readFileSync } from "node:fs";
import { type AnyNode, type Program, parse } from "acorn";
import { transformSync } from "esbuild";

export interface Scan {
  /** Each mention of a property. */
  properties: string[];
  /** The strings that could name one. */
  strings: string[];
  /** The members of each class and object literal. */
  shapes: string[][];
  /** Those whose neighbours no shape lists: they are optional, or are added to the members of something else. */
  strays: string[];
}

export const read = (path: string) => readFileSync(path, "utf8");

export const treeOf = (code: string): Program =>
  parse(code, { ecmaVersion: "latest", sourceType: "module", locations: true });

/** Lists every node of a tree. */
export function nodesIn(tree: unknown): AnyNode[] {
  if (!tree || typeof tree !== "object") return [];
  const below = Object.values(tree).flatMap(nodesIn);
  return "type" in tree ? [tree as AnyNode, ...below] : below;
}

/** The property that a node declares or reads, if any. */
function nameIn(node: AnyNode): string[] {
  if (!("computed" in node) || node.computed) return [];
  const key = node.type === "MemberExpression" ? node.property : node.key;
  return key.type === "Identifier" ? [key.name] : [];
}

export function scan(typescript: string): Scan {
  const { code } = transformSync(typescript, { loader: "ts", target: "es2022", minifyWhitespace: true });
  const found: Scan = {
    properties: [],
    strings: code.match(/(?<=["'`])[\w$]+(?=["'`])/g) ?? [],
    shapes: [],
    strays: typescript.match(/(?<=(?:^|[{;]) +(?:[a-z]+ )*)[\w$]+(?=\?[:(])/gm) ?? [],
  };
  for (const node of nodesIn(treeOf(code))) {
    found.properties.push(...nameIn(node));
    if (node.type === "ClassDeclaration" || node.type === "ClassExpression") {
      const own = nodesIn(node.body).filter((n) => n.type === "MemberExpression" && n.object.type === "ThisExpression");
      const members = [...node.body.body, ...own].flatMap(nameIn);
      found.shapes.push(members);
      if (node.superClass) found.strays.push(...members);
    } else if (node.type === "ObjectExpression") {
      const members = node.properties.flatMap(nameIn);
      found.shapes.push(members);
      if (node.properties.some(({ type }) => type === "SpreadElement")) found.strays.push(...members);
    } else if (node.type === "CallExpression" && code.startsWith("Object.assign(", node.start)) {
      found.strays.push(...node.arguments.flatMap((a) => ("properties" in a ? a.properties.flatMap(nameIn) : [])));
    }
  }
  return found;
}
