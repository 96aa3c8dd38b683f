package svm

// Version changes whenever the same input would give other results.
const Version = 2
