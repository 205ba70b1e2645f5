package sim

// Issued says what an authorization server gave out, and what became of it. An access token's owner is the server,
// on the side [MCP]; the owner of the rest is on the side [Auth].
type Issued struct {
	Kind Credential `json:"kind"`
	// Issuer is the authorization server's URL, and Client the id of the client that got it.
	Issuer string `json:"issuer"`
	Client string `json:"client"`
	// Grant numbers the server's logins, from 1. A code and all tokens that come from it share one.
	Grant  int      `json:"grant,omitempty"`
	Scopes []string `json:"scopes,omitempty"`
	// Resource is what the authorization request named, if anything.
	Resource string `json:"resource,omitempty"`
	// Exchange is the N of the exchange that gave it; 0 for a preset secret.
	Exchange int `json:"exchange,omitempty"`
	// Died and Cause are zero if it lasted to the end.
	Died  Moment `json:"died,omitzero"`
	Cause Cause  `json:"cause,omitempty"`
}

// Credential is a kind of secret of a login.
type Credential string

// The credentials.
const (
	ClientSecret Credential = "client secret"
	Code         Credential = "code"
	AccessToken  Credential = "access token"
	RefreshToken Credential = "refresh token"
)

// Cause is why a credential died.
type Cause string

// The causes.
const (
	Expired  Cause = "expired"  // the scenario ended it
	Spent    Cause = "spent"    // a code was used, or a refresh token rotated
	Replayed Cause = "replayed" // its grant was revoked, since a spent refresh token came back
)

// AuthNote is a stub's account of a request of a login, or of the token on an MCP request.
type AuthNote struct {
	// Endpoint is empty on the side [MCP], and for an address at which there is nothing.
	Endpoint Endpoint `json:"endpoint,omitempty"`
	// Issuer is the authorization server that was asked, or else the one that the server named at the time.
	Issuer string `json:"issuer,omitempty"`
	// Presented names the canary that came as the bearer token, the code or the refresh token, if this server's login gave it out.
	Presented string `json:"presented,omitempty"`
	// Refused is the OAuth error with which the stub turned the request down of its own accord, and Reason its description.
	// On the side [MCP] it is no_token or invalid_token for a 401, and insufficient_scope for a 403.
	Refused string `json:"refused,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// Endpoint is a step of a login.
type Endpoint string

// The endpoints, in the order of a login.
const (
	ResourceMetadata Endpoint = "resource-metadata"
	Metadata         Endpoint = "metadata"
	Register         Endpoint = "register"
	Authorize        Endpoint = "authorize"
	Token            Endpoint = "token"
	Refresh          Endpoint = "refresh"
)
