package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A rate is a flag value from 0 to 1, written as 0.9 or 90%.
type rate float64

func (r *rate) Set(s string) error {
	number, percent := strings.CutSuffix(s, "%")
	if percent {
		number += "e-2" // dividing would round twice
	}
	share, err := strconv.ParseFloat(number, 64)
	if inRange := share >= 0 && share <= 1; err != nil || !inRange {
		return errors.New("give a share from 0 to 1, such as 0.9, or a percentage, such as 90%")
	}
	*r = rate(share)
	return nil
}

func (r *rate) String() string {
	if *r == 0 {
		return "0" // so that --help shows no default
	}
	return fmt.Sprintf("%.4g%%", float64(*r)*100)
}

func (*rate) Type() string { return "rate" }
