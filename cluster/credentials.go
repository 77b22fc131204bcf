package cluster

import (
	"errors"
	"net/url"
	"strings"
)

var errBadCredentials = errors.New("the NATS URL is malformed, and is not shown since it holds credentials: " +
	"write each as nats://user:password@host:port, and escape special characters in the password, such as / as %2F and a comma as %2C")

// withoutCredentials returns a list of NATS URLs as an error may show it.
//
// It refuses credentials that are not escaped. NATS's client would take a part of them for a host or a port, and
// would then dial it, or quote it in an error.
func withoutCredentials(list string) (string, error) {
	var shown []string
	for i, entry := range strings.Split(list, ",") {
		entry = strings.TrimSpace(entry)
		at := strings.LastIndex(entry, "@")
		if at < 0 {
			shown = append(shown, entry)
			continue
		}
		scheme, credentials, hasScheme := strings.Cut(entry[:at], "://")
		if !hasScheme {
			// After a comma, this cannot be told from the rest of a password that has one.
			if i > 0 {
				return "", errBadCredentials
			}
			scheme = "nats"
			credentials = entry[:at]
		}
		u, err := url.Parse(scheme + "://" + credentials + entry[at:])
		if err != nil || u.User == nil || strings.ContainsAny(credentials, "/?#") {
			return "", errBadCredentials
		}
		shown = append(shown, scheme+"://"+entry[at+1:])
	}
	return strings.Join(shown, ","), nil
}
