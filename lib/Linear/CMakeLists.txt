maskpass_add_library(Linear
  BlockSearch.cpp Candidates.cpp CheckRanks.cpp ChooseMasks.cpp Form.cpp Rounds.cpp
  Sharings.cpp Words.cpp
  DEPENDS MaskPassSchemes)
