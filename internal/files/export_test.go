package files

const BlockSize = blockSize

var StallTime = &stallTime
