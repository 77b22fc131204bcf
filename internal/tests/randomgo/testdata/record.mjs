// Runs translated programs from the current folder. Its argument is the repository's folder.
// It reads and writes the same as record/record.go.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { runInThisContext } from "node:vm";

const { transform } = createRequire(`${process.argv[2]}/web/`)("esbuild");

/** A wrong translation may never end. */
const timeout = 60_000;

const bytes = new DataView(new ArrayBuffer(8));

function bitsOf(x) {
  if (typeof x !== "number") return `${typeof x}:${x}`;
  if (Number.isNaN(x)) return "NaN";
  bytes.setFloat64(0, x);
  return bytes.getBigUint64(0).toString(16);
}

function probe(reports) {
  const plain = (site, value) => reports.push(`${site} ${typeof value} ${value}`);
  return {
    number: (site, x) => reports.push(`${site} number ${bitsOf(x)}`),
    near: (site, x) => reports.push(`${site} near ${bitsOf(x)}`),
    signed: plain,
    unsigned: plain,
    bool: plain,
    text: plain,
    calls: 0,
  };
}

async function compile(entry) {
  const options = { loader: "ts", format: "iife", globalName: "translated", banner: '"use strict";' };
  const { code } = await transform(readFileSync(`${entry}.ts`, "utf8"), options);
  return code;
}

const compiled = new Map();

async function record({ Entry, A, B, C }) {
  const trace = { Reports: [], Panic: "" };
  try {
    if (!compiled.has(Entry)) compiled.set(Entry, compile(Entry));
    const code = await compiled.get(Entry);
    globalThis.inputs = [probe(trace.Reports), A, B, BigInt(C)];
    runInThisContext(`${code}\ntranslated.functions.${Entry}(...inputs);`, { timeout });
  } catch (error) {
    trace.Panic = String(error);
  }
  return trace;
}

const runs = JSON.parse(readFileSync(0, "utf8"));
process.stdout.write(JSON.stringify(await Promise.all(runs.map(record))));
