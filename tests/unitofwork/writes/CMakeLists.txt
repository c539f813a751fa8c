holdfast_add_tests(writes LINK holdfast::holdfast)
set_tests_properties(writes PROPERTIES COST 150) # The longest test starts first, so that no core idles at the end.
