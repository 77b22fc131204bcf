// Package findtest tests, in virtual time, how players find a game: join data, rooms, quick matches, queues and moves.
package findtest
