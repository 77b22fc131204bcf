package main

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
)

func TestTheDemosMetricsDoNotPassAProxy(t *testing.T) {
	for _, game := range []string{"arena", "football", "horde", "farm"} {
		direct := startDemo(t, "--game="+game, "--bots=0")
		target, err := url.Parse(direct)
		if err != nil {
			t.Fatal(err)
		}
		proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
		defer proxy.Close()
		for page, want := range map[string]int{direct + "/metrics": 200, proxy.URL + "/metrics": 403, proxy.URL + "/healthz": 200} {
			response, err := http.Get(page)
			if err != nil {
				t.Fatal(err)
			}
			response.Body.Close()
			if response.StatusCode != want {
				t.Errorf("%s: %s answers %s", game, page, response.Status)
			}
		}
	}
}

func TestOnlyThisMachineIsLocal(t *testing.T) {
	status := func(change func(*http.Request)) int {
		r := httptest.NewRequest(http.MethodGet, "http://localhost:8080/metrics", nil)
		r.RemoteAddr = "[::1]:4000"
		change(r)
		w := httptest.NewRecorder()
		localOnly(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP(w, r)
		return w.Code
	}
	if got := status(func(*http.Request) {}); got != http.StatusOK {
		t.Errorf("loopback got %d", got)
	}
	for name, change := range map[string]func(*http.Request){
		"another machine":  func(r *http.Request) { r.RemoteAddr = "192.0.2.1:4000" },
		"a public name":    func(r *http.Request) { r.Host = "game.example.com" },
		"HTTP/1.0":         func(r *http.Request) { r.ProtoMinor = 0 },
		"Forwarded":        func(r *http.Request) { r.Header.Set("Forwarded", "for=192.0.2.1") },
		"X-Forwarded-For":  func(r *http.Request) { r.Header.Set("X-Forwarded-For", "127.0.0.1") },
		"X-Forwarded-Host": func(r *http.Request) { r.Header.Set("X-Forwarded-Host", "") },
		"X-Real-IP":        func(r *http.Request) { r.Header.Set("X-Real-IP", "192.0.2.1") },
		"Via":              func(r *http.Request) { r.Header.Set("Via", "1.1 Caddy") },
	} {
		if got := status(change); got != http.StatusForbidden {
			t.Errorf("%s got %d", name, got)
		}
	}
}
