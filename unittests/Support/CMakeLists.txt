maskpass_add_unittest(Support GF2Test.cpp RandomTest.cpp)
