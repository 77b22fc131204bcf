package farm

import (
	"os"
	"testing"
)

func TestPageTypesAreFresh(t *testing.T) {
	if got, err := os.ReadFile("web/types.ts"); string(got) != Game.TypeScript() {
		t.Errorf("web/types.ts is stale: run make generate (%v)", err)
	}
}
