package localpg

import "syscall"

// endWithParent has the kernel shut the child down if this process is killed.
func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = fastShutdown }
