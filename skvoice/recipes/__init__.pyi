from .dubuisson_grey_zones import dubuisson as dubuisson
from .henriquez_2009 import henriquez as henriquez
from .mekyska_2015 import mekyska as mekyska
from .moro_velazquez_2015 import moro_velazquez as moro_velazquez
from .orozco_2016 import orozco as orozco
from .recommended import detector as detector
from .recommended import grader as grader
