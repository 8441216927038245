// Package report tests the reports through the built programs, with readers that
// others wrote, and measures how often the comparison is wrong. See mk/report.mk.
package report
