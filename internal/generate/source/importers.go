package source

import (
	"fmt"
	"slices"

	"golang.org/x/tools/go/packages"
)

// findImporters returns the import path of the package in a folder, and those of the packages of its module that import
// it, directly or not. A game's main package is often one of them, and may write to the game's variables.
func findImporters(config packages.Config) (root string, importers []string, err error) {
	config.Mode = packages.NeedName
	found, err := packages.Load(&config, ".")
	if err != nil {
		return "", nil, err
	}
	if len(found) != 1 {
		return "", nil, fmt.Errorf("%s holds no Go package", config.Dir)
	}
	root = found[0].ID
	if found[0].Name == "main" {
		return root, nil, nil
	}
	config.Mode = packages.NeedName | packages.NeedImports
	module, err := packages.Load(&config, "work")
	if err != nil {
		return "", nil, err
	}
	reached := []string{root}
	for i := 0; i < len(reached); i++ {
		for _, listed := range module {
			if listed.Imports[reached[i]] != nil && !slices.Contains(reached, listed.ID) {
				reached = append(reached, listed.ID)
			}
		}
	}
	return root, reached[1:], nil
}
