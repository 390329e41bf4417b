maskpass_add_unittest(Legalize
  ArithmeticTest.cpp
  Kernel.cpp
  LinearTest.cpp
  LookupTest.cpp
  PolynomialTest.cpp
  DEPENDS MaskPassPasses)
