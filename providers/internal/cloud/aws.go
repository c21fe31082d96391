// Package cloud authorizes requests to Amazon Bedrock and Google's Vertex AI, with the
// vendors' own libraries. Nothing is read or contacted before the first request.
package cloud

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
)

// A Source authorizes requests with credentials that are looked for at the first request. It is safe for concurrent use.
type Source interface {
	// Authorize adds credentials to a request that has this body, and returns the secrets among them.
	Authorize(request *http.Request, body []byte) (secrets []string, err error)
}

// AWS signs requests with SigV4.
type AWS struct {
	// Keys are used if they are set. Otherwise the SDK looks in its usual places: a profile, SSO or a role.
	Keys   AWSKeys
	Region string

	once     sync.Once
	provider aws.CredentialsProvider
	err      error
}

// AWSKeys are credentials as the environment holds them.
type AWSKeys struct{ ID, Secret, SessionToken string }

func (a *AWS) credentials(ctx context.Context) (aws.Credentials, error) {
	if k := a.Keys; k.ID != "" && k.Secret != "" {
		return aws.Credentials{AccessKeyID: k.ID, SecretAccessKey: k.Secret, SessionToken: k.SessionToken}, nil
	}
	a.once.Do(func() {
		var loaded aws.Config
		loaded, a.err = config.LoadDefaultConfig(context.WithoutCancel(ctx), config.WithRegion(a.Region))
		a.provider = loaded.Credentials
	})
	if a.err != nil {
		return aws.Credentials{}, a.err
	}
	return a.provider.Retrieve(ctx)
}

// Authorize implements [Source].
func (a *AWS) Authorize(request *http.Request, body []byte) ([]string, error) {
	keys, err := a.credentials(request.Context())
	if err != nil {
		return nil, fmt.Errorf("no AWS credentials were found (%w); set AWS_BEARER_TOKEN_BEDROCK, or log in with the aws command", err)
	}
	service, region := "bedrock", cmp.Or(AWSRegionOf(request.URL.Hostname()), a.Region)
	if strings.HasPrefix(request.URL.Hostname(), "bedrock-mantle.") {
		service = "bedrock-mantle"
	}
	hash := fmt.Sprintf("%x", sha256.Sum256(body))
	return []string{keys.SecretAccessKey, keys.SessionToken}, v4.NewSigner().SignHTTP(request.Context(), keys, request, hash, service, region,
		time.Now())
}

// Owns reports whether a key id is that of these credentials.
func (a *AWS) Owns(ctx context.Context, keyID string) bool {
	keys, err := a.credentials(ctx)
	return err == nil && keys.AccessKeyID == keyID
}

// AWSRegionOf returns the region of one of Bedrock's own hosts, and "" for any other host.
func AWSRegionOf(host string) string {
	service, rest, _ := strings.Cut(host, ".")
	region, domain, _ := strings.Cut(rest, ".")
	if !IsName(region) || !slices.Contains([]string{"bedrock-runtime amazonaws.com", "bedrock-runtime-fips amazonaws.com",
		"bedrock-mantle api.aws"}, service+" "+domain) {
		return ""
	}
	// Anyone can name a bucket bedrock-runtime, and have it at s3.amazonaws.com.
	if strings.HasPrefix(region, "s3") || strings.Count(region, "-") < 2 {
		return ""
	}
	return region
}

// SignedBy returns the key id and the region in a request's SigV4 signature, or "" if it has none.
func SignedBy(h http.Header) (keyID, region string) {
	scope, signed := strings.CutPrefix(h.Get("Authorization"), "AWS4-HMAC-SHA256 Credential=")
	if parts := strings.Split(scope, "/"); signed && len(parts) > 2 {
		return parts[0], parts[2]
	}
	return "", ""
}

// IsName reports whether a region, a location or a project can stand in a URL without changing where it leads.
func IsName(name string) bool {
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}
