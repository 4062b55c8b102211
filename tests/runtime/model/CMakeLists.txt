lutc_add_test(NoiseFormTest SOURCES NoiseFormTest.cpp LINK LutcModel)
