package run

import "github.com/schemaplay/schemaplay/providers/wire"

// An App is the outcome of the user's own program in a [Run].
type App struct {
	// Exit is the exit status, or -1 if a signal ended the program.
	Exit int
	// Framework names the library that the app seems to use, or is empty.
	Framework string
	// Stdout and Stderr hold the end of what it printed.
	Stdout, Stderr string
	// Stopped is the code of the finding for which schemaplay stopped the app, or is empty.
	Stopped string
	// OtherRoute is the end of the path of its last request that was not for a chat, or is empty.
	OtherRoute string
}

// An AppRequest is what an app asked for in a [Turn] that a proxy changed.
type AppRequest struct {
	// Inserted is set, and the rest is empty, if a remedy added the turn. The app
	// then never saw the reply before it.
	Inserted bool
	// Exchange holds only the request, and Request is the same decoded.
	Exchange wire.Exchange
	Request  wire.Request
}

// TranslationTopic is the topic of a note that lists what a proxy could not carry to the model's wire.
const TranslationTopic = "translation"

// Sent returns a turn's request as its sender wrote it, before any proxy.
func Sent(t *Turn) (wire.Exchange, wire.Request) {
	if t.App != nil {
		return t.App.Exchange, t.App.Request
	}
	return t.LastExchange(), t.Request
}

// Decode fills in the turn's requests and its reply from their bytes, unless that has been done.
func Decode(t *Turn) {
	if t.Reply.Role == "" {
		t.Reply = t.LastExchange().DecodeReply()
	}
	// A request that cannot be decoded was never sent or was refused, and the reply says why.
	if t.Request.Messages == nil {
		t.Request, _ = t.LastExchange().DecodeRequest()
	}
	if t.App != nil && !t.App.Inserted && t.App.Request.Messages == nil {
		request, _ := t.App.Exchange.DecodeRequest()
		t.App = &AppRequest{Exchange: t.App.Exchange, Request: request}
	}
}
