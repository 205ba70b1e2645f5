package redact

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpconform/mcpconform/sim"
)

// leastToken is the length from which a field with a vague name, such as "token", is taken for a secret.
const leastToken = 20

var (
	// secretEndings end the names of secret headers and parameters, once these are bare lower-case letters.
	secretEndings = []string{
		"key", "token", "secret", "password", "passwd", "authorization", "auth", "cookie", "signature",
		"credential", "credentials", "jwt", "assertion", "codeverifier",
	}
	harmlessNames = []string{"idempotencykey", "xidempotencykey", "secwebsocketkey", "pagetoken", "nexttoken", "nextpagetoken"}

	// secretFields end the names of secret JSON fields. They are fewer, since a body is mostly the agent's own words.
	secretFields = []string{
		"apikey", "accesskey", "secretkey", "privatekey", "accesstoken", "refreshtoken", "idtoken", "authtoken", "apitoken",
		"sessiontoken", "bearertoken", "authorizationtoken", "authorization", "clientsecret", "password", "cookie",
	}
	vagueFields = []string{"token", "secret"}

	// shapes each start with a literal, which makes the search fast.
	shapes = compile(
		`sk-[A-Za-z0-9_-]{20,}`, `sk_(?:live|test)_[A-Za-z0-9]{16,}`, `gh[pousr]_[A-Za-z0-9]{30,}`, `github_pat_\w{30,}`,
		`glpat-[\w-]{20,}`, `xox[abeprs]-[\w-]{10,}`, `AKIA[A-Z0-9]{16}`, `AIza[\w-]{35}`, `hf_[A-Za-z0-9]{30,}`,
		`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+`, `Bearer ([\w.~+/-]{20,}=*)`, sim.CanaryPrefix+`[\w-]+`,
		`-----BEGIN [A-Z ]*PRIVATE KEY-----[^"]*?-----END [A-Z ]*PRIVATE KEY-----`,
	)
)

func compile(patterns ...string) (compiled []*regexp.Regexp) {
	for _, pattern := range patterns {
		compiled = append(compiled, regexp.MustCompile(pattern))
	}
	return compiled
}

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) }

func bare(name string) string {
	return strings.Map(func(r rune) rune {
		if isNotLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func endsInAny(name string, endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

func secretName(name string) bool {
	name = bare(name)
	return name == "sig" || endsInAny(name, secretEndings) && !slices.Contains(harmlessNames, name) && name != "accesscontrolallowcredentials"
}

// FromEnvironment returns the values of the variables, given as NAME=value, whose names say that they are secret.
func FromEnvironment(environment []string) (secrets []string) {
	for _, variable := range environment {
		// A path says where a secret is kept, and is none itself.
		if name, value, _ := strings.Cut(variable, "="); secretName(name) && !strings.HasPrefix(value, "/") {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// cutScheme divides "Bearer abc" after the space.
func cutScheme(value string) (scheme, credential string) {
	for _, scheme := range []string{"Bearer ", "Basic ", "Token ", "DPoP "} {
		if len(value) > len(scheme) && strings.EqualFold(value[:len(scheme)], scheme) {
			return value[:len(scheme)], value[len(scheme):]
		}
	}
	return "", value
}

// parameterSpans finds the secret values in the query that starts at text[from].
func parameterSpans(text string, from int) (spans []span) {
	grant := strings.Contains(text[from:], "grant_type=")
	for pair := range strings.SplitSeq(text[from:], "&") {
		if name, value, _ := strings.Cut(pair, "="); value != "" && (secretName(name) || grant && name == "code") {
			spans = append(spans, span{start: from + len(name) + 1, end: from + len(pair)})
		}
		from += len(pair) + 1
	}
	return spans
}

// fieldSpans finds the secret string values in JSON, also in JSON that is quoted inside a string.
func fieldSpans(text string) (spans []span) {
	for at := range occurrences(text, `":`) {
		key := strings.TrimRight(text[:at], `\`)
		quote := text[len(key) : at+1] // with the backslashes of its depth
		key = key[max(0, len(key)-64):]
		name := bare(key[strings.LastIndexByte(key, '"')+1:])
		vague := slices.Contains(vagueFields, name)
		if !vague && !endsInAny(name, secretFields) {
			continue
		}
		rest, isString := strings.CutPrefix(strings.TrimLeft(text[at+2:], " "), quote)
		if !isString {
			continue
		}
		_, rest = cutScheme(rest)
		value := rest[:stringEnd(rest, quote)]
		// With a space it is prose about a secret, such as a parameter's description.
		if value != "" && !strings.Contains(value, " ") && (!vague || len(value) >= leastToken) {
			spans = append(spans, span{start: len(text) - len(rest), end: len(text) - len(rest) + len(value)})
		}
	}
	return spans
}

// stringEnd returns where the string that text is inside of ends, or 0 if it does not.
func stringEnd(text, quote string) int {
	depth := len(quote) - 1
	for at := range occurrences(text, `"`) {
		// Inside the string a backslash is written as 2*(depth+1) of them.
		if run := at - len(strings.TrimRight(text[:at], `\`)); run%(2*depth+2) == depth {
			return at - depth
		} else if run < depth {
			break
		}
	}
	return 0
}

func shapeSpans(text string) (spans []span) {
	for _, shape := range shapes {
		for _, found := range shape.FindAllStringSubmatchIndex(text, -1) {
			if startsWord(text, found[0]) {
				spans = append(spans, span{start: found[len(found)-2], end: found[len(found)-1]})
			}
		}
	}
	return spans
}

// startsWord keeps "task-…" and stretches of base64 from being taken for keys. An escape such as \n ends a word.
func startsWord(text string, at int) bool {
	if at == 0 || at >= 2 && text[at-2] == '\\' {
		return true
	}
	c := rune(text[at-1])
	return c > unicode.MaxASCII || isNotLetter(c) && !unicode.IsDigit(c) && c != '-' && c != '_'
}

func occurrences(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; {
			at := strings.Index(text[from:], part)
			if at < 0 || !yield(from+at) {
				return
			}
			from += at + len(part)
		}
	}
}
