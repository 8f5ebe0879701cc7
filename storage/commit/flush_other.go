//go:build !linux

package commit

import "os"

func startFlush(*os.File) {}
