checks:
- {aim: true, id: c0, points: 1, title: Check 0}
- {aim: true, id: c1, points: 1, title: Check 1}
- {aim: true, id: c2, points: 1, title: Check 2}
- {aim: true, id: c3, points: 1, title: Check 3}
- {aim: true, id: c4, points: 1, title: Check 4}
- {aim: true, id: c5, points: 1, title: Check 5}
- {aim: true, id: c6, points: 1, title: Check 6}
- {aim: true, id: c7, points: 1, title: Check 7}
- {aim: true, id: c8, points: 1, title: Check 8}
- {aim: true, id: c9, points: 1, title: Check 9}
entry: solve_sort
file: sort.py
title: Sample
