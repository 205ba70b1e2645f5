package input

import (
	"net/url"
	"strings"
)

// ParseURL returns nil unless text is <scheme>://..., with a host if the scheme is http or https.
func ParseURL(text string) *url.URL {
	u, err := url.Parse(text)
	if err != nil || u.Scheme == "" || !strings.HasPrefix(text[len(u.Scheme):], "://") || IsHTTP(u) && u.Host == "" {
		return nil
	}
	return u
}

// IsHTTP reports whether the network serves u; any other URL needs a fetcher.
func IsHTTP(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

// Origin returns scheme://host[:port] in lower case and without a default port.
func Origin(u *url.URL) string {
	host := strings.ToLower(u.Host)
	switch u.Scheme {
	case "http":
		host = strings.TrimSuffix(host, ":80")
	case "https":
		host = strings.TrimSuffix(host, ":443")
	}
	return u.Scheme + "://" + host
}
