maskpass_add_unittest(Linear RankTest.cpp WordsTest.cpp DEPENDS MaskPassPasses)
