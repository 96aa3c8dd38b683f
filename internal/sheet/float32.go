package sheet

import (
	"math"
	"math/bits"
)

// powersOfTen are those that a float64 holds exactly.
var powersOfTen = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// mostDigits fit a uint64.
const mostDigits = 19

// LeadingFloat32 reads a number such as -12.5 or 1.25e-03 from the start of a text. It gives what [ParseNumber] would, rounded
// to a float32, in a fraction of the time. It returns a length of 0 for what it leaves to that: rare forms and extreme sizes.
func LeadingFloat32(text string) (value float32, length int) {
	start := 0
	if text != "" && text[0] == '-' {
		start = 1
	}
	whole, end := uint64(0), start
	for ; end < len(text) && text[end]-'0' <= 9; end++ {
		whole = 10*whole + uint64(text[end]-'0')
	}
	digits, power := end-start, 0
	if digits == 1 && whole == 0 {
		digits = 0
	} else if digits == 0 {
		return 0, 0
	}
	if end < len(text) && text[end] == '.' {
		point := end + 1
		for end = point; whole == 0 && end < len(text) && text[end] == '0'; {
			end, digits = end+1, digits-1
		}
		whole, end = moreDigits(whole, text, end)
		digits, power = digits+end-point, point-end
	}
	// An exponent as printf writes it.
	if e := text[end:]; len(e) >= 4 && e[0]|' ' == 'e' && (e[1] == '+' || e[1] == '-') && e[2]-'0' <= 9 && e[3]-'0' <= 9 {
		end, power = end+4, power+(','-int(e[1]))*int(10*(e[2]-'0')+e[3]-'0') // the comma lies between the two signs
	}
	if digits > mostDigits || power > 0 || -power >= len(powersOfTen) {
		return 0, 0
	}
	// The quotient is off by two units of its last place at most. That matters only next to a tie between float32s.
	const spareBits = 52 - 23
	near := float64(whole) / powersOfTen[-power]
	if (math.Float64bits(near)+4)%(1<<spareBits)-1<<(spareBits-1) <= 8 {
		return 0, 0
	}
	return math.Float32frombits(math.Float32bits(float32(near)) | uint32(start)<<31), end
}

// moreDigits appends the digits that begin at a place to a number, and returns where they end. It takes eight bytes at a time,
// since the length of a fraction is hard to predict. The method is in Lemire, "Number Parsing at a Gigabyte per Second" (2021).
func moreDigits(number uint64, text string, at int) (uint64, int) {
	const each = 0x0101010101010101
	for at+8 <= len(text) {
		b := text[at : at+8]
		word := (uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56) ^ '0'*each
		count := bits.TrailingZeros64((word|(word+(0x80-10)*each))&(0x80*each)) / 8 // of bytes under 10
		word <<= 64 - 8*uint(count)
		word = (10*word + word>>8) & 0x00ff00ff00ff00ff
		word = (100*word + word>>16) & 0x0000ffff0000ffff
		word = (10000*word + word>>32) & 0xffffffff
		if number, at = number*uint64(int64(powersOfTen[count]))+word, at+count; count < 8 {
			return number, at
		}
	}
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		number = 10*number + uint64(text[at]-'0')
	}
	return number, at
}
