// Package twin holds the Go and TypeScript clients together. Its test plays one eventful session with the Go client,
// and then short episodes of joining and ending. It records everything that went in and came out in
// testdata/twin.jsonl.gz. The TypeScript client's test, web/test/twin.test.ts, is given the same calls at the same
// times and must do the same.
//
// After a change to the engine, `make generate` records anew, and the TypeScript test shows what has to follow.
package twin
