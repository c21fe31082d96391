// Package engine runs scenarios against models and says why they fail.
//
// Begin with [Load], which reads a [Scenario]. A [Runner] plays one [Job] of it
// and returns a [Run]: the transcript, with a [Verdict] and its findings. While
// it plays it reports each step as an [Event], and [Run.Events] gives the same
// events for a finished run. [Diagnose] reaches the same verdict on a stored run.
//
// This package is only the public face. Each job has a package under internal,
// where the fields and methods of the types below are documented.
package engine
