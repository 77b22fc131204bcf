package game

// generatedSteps holds the hash of the steps by that of their schema. Only init functions write it. The key is not the
// game's variable, so that a generated file still compiles after a rename, and may run before the game is declared.
var generatedSteps = map[string]string{}

// RegisterSteps gives the hash of its steps to the game that has a schema.
func RegisterSteps(schemaHash, stepsHash string) { generatedSteps[schemaHash] = stepsHash }

// SetStepsHash overrides what is registered. It must be called before another goroutine uses the game.
func (g *Game) SetStepsHash(hash string) { g.stepsHash = hash }

// StepsHash identifies the code of a frozen game's steps and motions. It is empty if that is not known.
func (g *Game) StepsHash() string {
	if g.stepsHash != "" {
		return g.stepsHash
	}
	return generatedSteps[g.hash]
}
