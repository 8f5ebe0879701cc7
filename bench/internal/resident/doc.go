// Package resident reads how much memory a process has had. The figure from wait would not do: it starts at the parent's.
package resident
