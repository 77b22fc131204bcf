// Package savetest holds the tests of saves and profiles that run a game through the public API, in virtual time.
package savetest
