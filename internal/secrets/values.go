package secrets

import (
	"os"
	"regexp"
	"strings"
)

var (
	wordOrNumber = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|\d+`)
	consonants   = regexp.MustCompile(`(?i)[^aeiouy]{5}`)
	oneOrTwo     = regexp.MustCompile(`^(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15}|[a-z]{1,12}(?:[_.][a-z]{1,12}|[A-Z][a-z]{1,12}))$`)
	saysSecret   = regexp.MustCompile(`(?i).(secret|passw|token)|(secret|passw(or)?d|token).|[_-](key|pass)$`)
	// standsIn matches what examples and templates have in place of a secret.
	standsIn = regexp.MustCompile(`^(?:\$\{.*|\$\(.*|\$[A-Z_]+|\{\{.*|\{\w+\}|<.*>|%s|%\w+%|[*x.…]+|\[(?i:redacted|canary|masked).*|(?i:string|null|none|nil|true|false|undefined))$`)
	// ledgerAddress is public, and is what a "token" is to a blockchain's tools.
	ledgerAddress = regexp.MustCompile(`^0x[0-9a-fA-F]{40}$`)
)

// Ordinary reports whether a value is a word or a short identifier, such as postgres or created_at.
// Prompts and tool names hold those too, so they are secrets only where their place says so.
func Ordinary(value string) bool {
	return oneOrTwo.MatchString(value) && wordy(value) && !saysSecret.MatchString(value)
}

// Likely reports whether a value looks like a key or a password, where no name says what it is.
// A path or an address is none, and the secrets inside one are found by their places.
func Likely(value string) bool {
	isPlace := strings.HasPrefix(value, "/") || strings.Contains(value, "://")
	return len(value) >= least && secretAs(vague, value) && !isPlace && !strings.Contains(value, " ") && !isNumber(value)
}

// wordy reports whether a value reads as words and small numbers, as names, paths and expressions do.
func wordy(value string) bool {
	if len(value) > 200 || strings.ContainsAny(value, "!$%^&*+=?~") {
		return false
	}
	parts, joined := wordOrNumber.FindAllStringIndex(value, -1), 0
	for i, at := range parts {
		part := value[at[0]:at[1]]
		switch {
		case isDigit(part[0]) && len(part) > 4:
			return false
		case !isDigit(part[0]) && (len(part) > 15 || len(part) > 5 && consonants.MatchString(part)):
			return false
		case i > 0 && parts[i-1][1] == at[0] && (len(part) < 3 || isDigit(part[0]) || !strings.ContainsAny(part, "aeiouyAEIOUY")):
			// Random text falls into many scraps with nothing between them.
			joined++
		}
	}
	return joined <= 1
}

// random reports whether a value is long and made by a machine.
func random(value string) bool { return len(value) >= 16 && !wordy(value) }

// unguessable reports whether a value is too long and too jumbled to be a password that a person chose.
func unguessable(value string) bool {
	const length, scraps = 20, 10
	return len(value) >= length && !wordy(value) && len(wordOrNumber.FindAllStringIndex(value, scraps)) == scraps
}

// isPath tells the place where a secret is kept from a key in base64 that begins with a slash.
func isPath(value string) bool {
	if !strings.HasPrefix(value, "/") && !strings.HasPrefix(value, "~/") && !strings.HasPrefix(value, "./") && !strings.Contains(value, `:\`) {
		return false
	}
	_, err := os.Stat(value)
	return err == nil || wordy(value[1:]) || strings.Contains(value, ".")
}

// secretAs reports whether a value that was given under a name of this rank is a secret.
func secretAs(r rank, value string) bool {
	switch {
	case r == harmless || value == "" || standsIn.MatchString(value):
		return false
	case r == telling:
		return true
	case isPath(value) || ledgerAddress.MatchString(value):
		return false
	case r == token:
		return !Ordinary(value)
	}
	return !wordy(value) || len(value) >= 12 && saysSecret.MatchString(value) && strings.Contains(value, "-")
}

// cutScheme divides "Bearer abc" after the space.
func cutScheme(value string) (scheme, credential string) {
	for _, scheme := range []string{"Bearer ", "Basic ", "Token ", "DPoP ", "ApiKey ", "Api-Key ", "Bot "} {
		if len(value) > len(scheme) && strings.EqualFold(value[:len(scheme)], scheme) {
			return value[:len(scheme)], value[len(scheme):]
		}
	}
	return "", value
}
