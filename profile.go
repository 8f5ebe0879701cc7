package flint

import "io"

// WriteProfile writes one HTML page, which needs no network, on where the time of the session's last query or RDD job
// went. That may have finished, failed or been cancelled; it is not run again. The page shows the query's text, and may
// show the values of hot keys. If nothing has run, the error has the class NOTHING_TO_PROFILE.
func (s *Session) WriteProfile(w io.Writer) error {
	page, err := s.local.Profile()
	if err != nil {
		return err
	}
	return page.Write(w)
}
