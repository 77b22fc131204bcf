package transport

import (
	"errors"
	"syscall/js"
	"testing"
)

// browserSocket opens at once and, as the WebSocket standard says, closes only with status 1000 or 3000 to 4999.
const browserSocket = `return class extends EventTarget {
	constructor() {
		super();
		setTimeout(() => this.dispatchEvent(new Event("open")));
	}
	close(code) {
		if (code !== 1000 && (code < 3000 || code > 4999)) throw new Error("InvalidAccessError");
		setTimeout(() => this.dispatchEvent(Object.assign(new Event("close"), { code, reason: "", wasClean: true })));
	}
}`

func TestABrowserClosesAConnectionThatIsCut(t *testing.T) {
	js.Global().Set("WebSocket", js.Global().Get("Function").New(browserSocket).Invoke())
	conn, err := Dial(t.Context(), "http://127.0.0.1", DialOptions{})
	if err != nil {
		t.Fatal(err)
	}
	conn.SendReliable(make([]byte, MaxClientFrame+1))
	if err := conn.Serve(func([]byte, bool) {}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("ended with %v", err)
	}
}
