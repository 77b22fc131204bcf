package football

import (
	"embed"
	"io/fs"
	"net/http"
)

//go:generate go tool tactus generate --out web/game.ts

//go:embed web/index.html web/style.css web/front.css web/bundle.js
var files embed.FS

// Page serves the game's page, which looks for the server at its own address.
func Page() http.Handler {
	web, _ := fs.Sub(files, "web") // Only a malformed name fails.
	return http.FileServerFS(web)
}
