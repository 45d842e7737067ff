package sandbox

// hideOtherMounts has nothing to do, because Seatbelt judges a file by its one true path.
func (*rules) hideOtherMounts() {}
