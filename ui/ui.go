// Package ui is the playground: one scenario, run on models side by side.
//
// Begin at [Run]. This package only joins the parts: keys.go binds the main
// screen's keys to the screens under internal/screen, which share the state in
// internal/workspace and run inside internal/shell.
package ui

import (
	"context"
	"errors"
	"os"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
	"golang.org/x/term"

	"github.com/schemaplay/schemaplay/engine"
	"github.com/schemaplay/schemaplay/providers"
	"github.com/schemaplay/schemaplay/sessions"
	"github.com/schemaplay/schemaplay/ui/internal/shell"
)

// Options say what the playground opens on.
type Options struct {
	// Providers says where the keys and providers come from. They are read again
	// when the files in its folder change.
	Providers providers.Config
	// Path is a scenario, a session or a schema, or the name of an example. Empty
	// means the first example. A fault in it is shown in the playground.
	Path string
	// Scenario, if set, is opened in place of Path. Its commands need no consent.
	Scenario *engine.Scenario
	// Models replace the scenario's own.
	Models []string
	// AllowExec lets a scenario run its commands and Python without asking.
	AllowExec bool

	// Feed, if set, brings the conversations of a recorded app, in place of Path.
	// Listening is where that app is to send its requests, as http://host:port.
	Feed      <-chan sessions.Recorded
	Listening string
}

// Run takes over the terminal until the user quits or ctx ends, and gives it
// back as it was. Signals are the caller's to turn into the end of ctx. Edits
// that were neither written nor given up are put in a file, which the error names.
func Run(ctx context.Context, o Options) error {
	// The theme heeds NO_COLOR itself, and still needs bold and reverse.
	lipgloss.SetColorProfile(termenv.ANSI)
	p, err := newPlayground(ctx, o, os.Stdout)
	if err != nil {
		return err
	}
	options := []tea.ProgramOption{tea.WithoutSignalHandler(), tea.WithAltScreen(), tea.WithFPS(shell.FramesPerSecond)}
	if term.IsTerminal(int(os.Stdin.Fd())) { // or else Bubble Tea opens the terminal itself
		options = append(options, tea.WithInput(&keyboard{File: os.Stdin}))
	}
	program := tea.NewProgram(p.shell, options...)
	// With tea.WithContext, the terminal's reader would be closed while in use.
	defer context.AfterFunc(ctx, program.Quit)()
	_, err = program.Run()
	if ctx.Err() != nil {
		err = nil
	}
	return errors.Join(err, p.close())
}
