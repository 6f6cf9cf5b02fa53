//go:build !windows

package main

import "os"

// enableEscapes has nothing to do where terminals always act on escape sequences.
func enableEscapes(*os.File) {}
