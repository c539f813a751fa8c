if(TARGET holdfast_unitofwork)
    holdfast_add_tests(unitofwork LINK holdfast::holdfast)
endif()
