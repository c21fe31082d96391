package providers

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
)

// googleTokenRoute is where an app's Google library gets a stand-in for an access token.
const googleTokenRoute = "google-token"

// replaceGoogleCredentials swaps the shell's credentials file for one that holds no
// secret. It is of the one type whose token endpoint Google's libraries read from the file.
func (r *Redirect) replaceGoogleCredentials(changed map[string]string) error {
	env := r.catalog.env
	original := env.inShell(googleCredsFile).value
	if original == "" {
		return nil
	}
	// Without the variable, the libraries take the project from the file.
	var account struct {
		Project string `json:"project_id"`
	}
	data, _ := os.ReadFile(original) // a missing file matters only once a real token is needed
	if json.Unmarshal(data, &account) == nil && account.Project != "" && env.lookup(googleProjectVar).value == "" {
		changed[googleProjectVar] = account.Project
	}

	file, err := os.CreateTemp("", "schemaplay-google-*.json")
	if err != nil {
		return err
	}
	r.googleFile, changed[googleCredsFile] = file.Name(), file.Name()
	_, err = fmt.Fprintf(file, `{"type": "external_account", "audience": "schemaplay", "token_url": %q, "credential_source": {"url": %[1]q},
		"subject_token_type": "urn:ietf:params:oauth:token-type:jwt"}`, r.proxy+"/"+r.secret+"/"+googleTokenRoute)
	return errors.Join(err, file.Close())
}

// Close removes the stand-in for a credentials file.
func (r *Redirect) Close() {
	if r.googleFile != "" {
		_ = os.Remove(r.googleFile) // it holds nothing of value
	}
}

func (r *Redirect) googleToken() string { return "standin-" + r.secret }

func (r *Redirect) sendGoogleToken(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`, r.googleToken())
}

// withRealGoogleToken replaces a stand-in token in a request to an endpoint that may have the real one.
func (in *Incoming) withRealGoogleToken(request *http.Request) error {
	u := in.upstream
	if !u.takesGoogleToken || request.Header.Get(authorization) != "Bearer "+u.redirect.googleToken() {
		return nil
	}
	tokens, err := u.catalog.google.Authorize(request, nil)
	in.keys = append(in.keys, tokens...)
	return err
}
