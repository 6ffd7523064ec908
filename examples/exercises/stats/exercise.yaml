title: Stats
file: stats.py
entry: mean
ordinary: true
checks:  # points may be halves or quarters
  - {id: mean, title: Mean, points: 1, test: test_mean}
  - {id: median-odd, title: 'Median [odd]', points: 0.5, test: 'test_median[odd]'}
  - {id: median-even, title: 'Median [even]', points: 0.5, test: 'test_median[even]'}
  - {id: median-leaves-the-list-alone, title: Median leaves the list alone, points: 1, test: test_median_leaves_the_list_alone}
  - {id: no-values-mean, title: 'No values [mean]', points: 0.5, test: 'test_no_values[mean]'}
  - {id: no-values-median, title: 'No values [median]', points: 0.5, test: 'test_no_values[median]'}
  - {id: modes, title: Modes, points: 1, test: test_modes}
  - {id: running-means-of-an-endless-stream, title: Running means of an endless stream, points: 1, test: test_running_means_of_an_endless_stream}
  - {id: report, title: Report, points: 1, test: test_report}
