holdfast_add_tests(tenants LINK holdfast::holdfast)
