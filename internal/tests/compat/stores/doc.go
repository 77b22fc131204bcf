// Package stores holds stores that released servers wrote, in a file and on NATS. Every later server must play on from
// them with every value there, so a fixture is never rewritten: a release that stores something new adds one.
//
// testdata/write_test.go made them, beside game_test.go in a checkout of the commit that each is named for.
package stores
