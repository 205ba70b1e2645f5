package input

import (
	"net/url"
	"slices"
	"strings"
)

// AnyURL is the entry of [Dynamic] that allows every URL.
const AnyURL = "url"

// Dynamic lists what mcp_connect may connect: [AnyURL], URL prefixes and hooks. Empty is off.
type Dynamic []string

func (r *reader) dynamic() Dynamic {
	var on bool
	if r.decode("dynamicMcp", &on) {
		if on {
			return Dynamic{AnyURL}
		}
		return nil
	}
	var entries Dynamic
	r.require(r.decode("dynamicMcp", &entries) && !slices.Contains(entries, ""),
		`dynamicMcp must be true, false or a list of "url", URL prefixes and hooks`)
	return entries
}

// Allows reports whether some entry covers the server.
func (d Dynamic) Allows(server Server) bool {
	return slices.ContainsFunc(d, func(entry string) bool {
		switch {
		case entry == AnyURL:
			return server.URL != ""
		case strings.Contains(entry, "://"):
			return isUnder(ParseURL(server.URL), ParseURL(entry))
		default:
			return server.Hook == entry
		}
	})
}

func isUnder(target, prefix *url.URL) bool {
	if target == nil || prefix == nil || Origin(target) != Origin(prefix) {
		return false
	}
	// The path is decoded here, so %2e%2e is caught too; some servers take \ for / and cut at ;.
	parts := strings.FieldsFunc(target.Path, func(r rune) bool { return strings.ContainsRune(`/\;`, r) })
	if slices.Contains(parts, "..") {
		return false
	}
	return strings.HasPrefix(target.EscapedPath()+"/", strings.TrimSuffix(prefix.EscapedPath(), "/")+"/")
}
