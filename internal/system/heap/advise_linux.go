package heap

import (
	"syscall"
	"unsafe"
)

// adviseAfter asks for huge pages where the next allocations will be. A small query's time goes mostly to the faults of small ones.
// It is only a hint, so a refusal changes nothing.
func adviseAfter(block []byte) {
	const hugePage = 2 << 20
	start := (uintptr(unsafe.Pointer(&block[0])) + uintptr(len(block))) &^ (hugePage - 1)
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, start, 3*hugePage, syscall.MADV_HUGEPAGE)
}
