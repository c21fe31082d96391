package workspace

// The Check methods return what to tell the user if an action cannot be done now, or else "".

// CheckAny wants a column.
func (l *Columns) CheckAny() string {
	return unless(len(l.list) > 0, "There is no column. Press m to choose models.")
}

// CheckTurn wants a reply in the focused column.
func (l *Columns) CheckTurn() string {
	return unless(len(l.list) > 0 && len(l.Focused().Result().Turns()) > 0, "This column has no reply yet. Press r to run it.")
}

// CheckRun wants a finished run in the focused column.
func (l *Columns) CheckRun() string {
	return unless(len(l.list) > 0 && l.Focused().Run() != nil, "This column has no finished run. Press r to run it.")
}

// CheckAnyRun wants a finished run in any column.
func (l *Columns) CheckAnyRun() string {
	return unless(len(l.Finished()) > 0, "No run has finished. Press r to run.")
}

// CheckScenario wants an open scenario.
func (w *Workspace) CheckScenario() string {
	if w.recording && w.Draft() == nil {
		return "There is no scenario yet. Press u on a conversation to make one."
	}
	return unless(w.Draft() != nil, "No scenario is open. Press O to open one.")
}

func unless(ok bool, why string) string {
	if ok {
		return ""
	}
	return why
}

// CheckApp wants a finished run of an app in the focused column.
func (l *Columns) CheckApp() string {
	return unless(l.CheckRun() == "" && l.Focused().Run().App != nil, "This column has no finished run of an app.")
}

// CheckNotApp wants a scenario whose requests schemaplay makes itself.
func (w *Workspace) CheckNotApp() string {
	return unless(w.Draft() == nil || w.Draft().App() == nil, "Your app makes its own requests, so change that in its code.")
}
